<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="9" failures="2" disabled="1" errors="0" time="0" timestamp="2026-12-25T12:00:07.382" name="AllTests">
  <testsuite name="Ring" tests="7" failures="1" disabled="1" skipped="1" errors="0" time="0" timestamp="2026-12-25T12:00:07.382">
    <testcase name="Wraps" file="ring_test.cc" line="4" status="run" result="completed" time="0" timestamp="2026-12-25T12:00:07.382" classname="Ring" />
    <testcase name="Grows" file="ring_test.cc" line="5" status="run" result="completed" time="0" timestamp="2026-12-25T12:00:07.382" classname="Ring" />
    <testcase name="Shrinks" file="ring_test.cc" line="6" status="run" result="completed" time="0" timestamp="2026-12-25T12:00:07.382" classname="Ring">
      <failure message="ring_test.cc:6&#x0A;Expected equality of these values:&#x0A;  3&#x0A;  1 + 1&#x0A;    Which is: 2" type=""><![CDATA[ring_test.cc:6
Expected equality of these values:
  3
  1 + 1
    Which is: 2]]></failure>
    </testcase>
    <testcase name="OnWindows" file="ring_test.cc" line="7" status="run" result="skipped" time="0" timestamp="2026-12-25T12:00:07.382" classname="Ring">
      <skipped message="ring_test.cc:7&#x0A;not here"><![CDATA[ring_test.cc:7
not here]]></skipped>
    </testcase>
    <testcase name="DISABLED_Later" file="ring_test.cc" line="8" status="notrun" result="suppressed" time="0" timestamp="1970-01-01T00:00:00.000" classname="Ring" />
    <testcase name="Crashes" file="ring_test.cc" line="9" status="run" result="completed" time="0" timestamp="2026-12-25T12:00:07.382" classname="Ring" />
    <testcase name="Wobbles" file="ring_test.cc" line="10" status="run" result="completed" time="0" timestamp="2026-12-25T12:00:07.382" classname="Ring" />
  </testsuite>
  <testsuite name="Small/Sized" tests="2" failures="1" disabled="0" skipped="0" errors="0" time="0" timestamp="2026-12-25T12:00:07.382">
    <testcase name="Fits/0" value_param="4" file="ring_test.cc" line="12" status="run" result="completed" time="0" timestamp="2026-12-25T12:00:07.382" classname="Small/Sized" />
    <testcase name="Fits/1" value_param="8" file="ring_test.cc" line="12" status="run" result="completed" time="0" timestamp="2026-12-25T12:00:07.382" classname="Small/Sized">
      <failure message="ring_test.cc:12&#x0A;Expected: (GetParam()) &lt; (8), actual: 8 vs 8" type=""><![CDATA[ring_test.cc:12
Expected: (GetParam()) < (8), actual: 8 vs 8]]></failure>
    </testcase>
  </testsuite>
</testsuites>
