<?xml version="1.0" encoding="UTF-8"?>
<testsuites time="0.16">
<testsuite name="Demo-Unit" tests="8" failures="2" skipped="1">
<testcase classname="Demo-Unit._/RingTests/Ring" name="Crashes" time="0.00"/>
<testcase classname="Demo-Unit._/RingTests/Ring" name="Grows" time="0.00"/>
<testcase classname="Demo-Unit._/RingTests/Ring" name="OnWindows" time="0.00">
  <skipped message="User interrupt"/>
</testcase>
<testcase classname="Demo-Unit._/RingTests/Ring" name="Shrinks" time="0.00">
  <failure><![CDATA[Script:
--
/build/lit/Unit/./RingTests --gtest_filter=Ring.Shrinks
--
ring_test.cc:6
Expected equality of these values:
  3
  1 + 1
    Which is: 2
]]></failure>
</testcase>
<testcase classname="Demo-Unit._/RingTests/Ring" name="Wobbles" time="0.00"/>
<testcase classname="Demo-Unit._/RingTests/Ring" name="Wraps" time="0.00"/>
<testcase classname="Demo-Unit._/RingTests/Small/Sized" name="Fits/0" time="0.00"/>
<testcase classname="Demo-Unit._/RingTests/Small/Sized" name="Fits/1" time="0.00">
  <failure><![CDATA[Script:
--
/build/lit/Unit/./RingTests --gtest_filter=Small/Sized.Fits/1
--
ring_test.cc:12
Expected: (GetParam()) < (8), actual: 8 vs 8
]]></failure>
</testcase>
</testsuite>
</testsuites>
