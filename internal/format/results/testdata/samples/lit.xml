<?xml version="1.0" encoding="UTF-8"?>
<testsuites time="0.05">
<testsuite name="Demo" tests="6" failures="1" skipped="1">
<testcase classname="Demo.Demo" name="fail.test" time="0.01">
  <failure><![CDATA[Exit Code: 1

Command Output (stdout):
--
3 left

--
Command Output (stderr):
--
RUN: at line 1: echo 3 left; false
+ echo 3 left
+ false

--
]]></failure>
</testcase>
<testcase classname="Demo.Demo" name="pass.test" time="0.00"/>
<testcase classname="Demo.sub" name="retry.test" time="0.01"/>
<testcase classname="Demo.sub" name="with space (1 of 2).test" time="0.00"/>
<testcase classname="Demo.Demo" name="unsupported.test" time="0.00">
  <skipped message="Missing required feature(s): nothing"/>
</testcase>
<testcase classname="Demo.Demo" name="xfail.test" time="0.00"/>
</testsuite>
</testsuites>
