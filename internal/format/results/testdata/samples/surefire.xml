<?xml version="1.0" encoding="UTF-8"?>
<testsuite xsi:noNamespaceSchemaLocation="surefire-test-report.xsd" name="shop.CartTest" time="2.5" timestamp="2026-03-04T10:00:00+01:00" tests="6" failures="3">
  <properties>
    <property name="env.DEPLOY_KEY" value="not-for-the-store"/>
    <property name="revision" value="1.4.0"/>
    <property name="env.GITHUB_SHA" value="0a1b2c3d4e5f60718293a4b5c6d7e8f901234567"/>
  </properties>
  <testcase name="adds" classname="shop.CartTest"/>
  <testcase name="expires" classname="shop.CartTest">
    <flakyError message="late" type="java.lang.IllegalStateException">
      <stackTrace><![CDATA[java.lang.IllegalStateException: late]]></stackTrace>
      <system-out><![CDATA[<testcase name="quoted"/>]]></system-out>
    </flakyError>
  </testcase>
  <testcase name='prices &lt;café&gt;' classname="shop.CartTest">
    <failure message="3 left">java.lang.AssertionError: 3 left</failure>
    <rerunFailure message="4 left"><stackTrace>java.lang.AssertionError: 4 left</stackTrace></rerunFailure>
  </testcase>
  <testcase name="ships" classname="shop.CartTest"><skipped/></testcase>
</testsuite>
