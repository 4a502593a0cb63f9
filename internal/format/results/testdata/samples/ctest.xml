<?xml version="1.0" encoding="UTF-8"?>
<testsuite name="(empty)"
	tests="5"
	failures="3"
	disabled="1"
	skipped="0"
	hostname=""
	time="0"
	timestamp="2026-12-25T12:11:38"
	>
	<testcase name="pushes" classname="pushes" time="0.00248795" status="run">
		<properties/>
		<system-out></system-out>
	</testcase>
	<testcase name="drains" classname="drains" time="0.00169248" status="fail">
		<failure message="Failed"/>
		<properties/>
		<system-out>3 left
</system-out>
	</testcase>
	<testcase name="hangs" classname="hangs" time="0.204132" status="fail">
		<failure message="Timeout"/>
		<properties/>
		<system-out></system-out>
	</testcase>
	<testcase name="dies" classname="dies" time="0.0028481" status="fail">
		<failure message="SEGFAULT"/>
		<properties/>
		<system-out></system-out>
	</testcase>
	<testcase name="later" classname="later" time="0" status="disabled">
		<properties/>
		<system-out>Disabled</system-out>
	</testcase>
</testsuite>
