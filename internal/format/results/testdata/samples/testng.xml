<?xml version="1.0" encoding="UTF-8"?>
<testng-results total="6" passed="3" failed="1" skipped="2">
  <reporter-output>
  </reporter-output>
  <suite started-at="2026-12-25T12:11:41Z" name="Command line suite" finished-at="2026-12-25T12:11:41Z" duration-ms="28">
    <groups>
    </groups>
    <test started-at="2026-12-25T12:11:41Z" name="Command line test" finished-at="2026-12-25T12:11:41Z" duration-ms="28">
      <class name="QueueTest">
        <test-method is-config="true" signature="open()[pri:0, instance:QueueTest@6d8a00e3]" started-at="2026-12-25T12:11:41Z" name="open" finished-at="2026-12-25T12:11:41Z" duration-ms="9" status="PASS">
          <reporter-output>
          </reporter-output>
        </test-method> <!-- open -->
        <test-method signature="fits(int)[pri:0, instance:QueueTest@6d8a00e3]" started-at="2026-12-25T12:11:41Z" name="fits" data-provider="sizes" finished-at="2026-12-25T12:11:41Z" duration-ms="2" status="FAIL">
          <params>
            <param index="0">
              <value>
                <![CDATA[8]]>
              </value>
            </param>
          </params>
          <exception class="java.lang.AssertionError">
            <message>
              <![CDATA[does not fit expected [true] but found [false]]]>
            </message>
            <full-stacktrace>
              <![CDATA[java.lang.AssertionError: does not fit expected [true] but found [false]
	at org.testng.Assert.fail(Assert.java:94)
	at org.testng.Assert.failNotEquals(Assert.java:513)
	at org.testng.Assert.assertTrue(Assert.java:42)
	at QueueTest.fits(QueueTest.java:9)
]]>
            </full-stacktrace>
          </exception> <!-- java.lang.AssertionError -->
          <reporter-output>
          </reporter-output>
        </test-method> <!-- fits -->
        <test-method signature="fits(int)[pri:0, instance:QueueTest@6d8a00e3]" started-at="2026-12-25T12:11:41Z" name="fits" data-provider="sizes" finished-at="2026-12-25T12:11:41Z" duration-ms="0" status="PASS">
          <params>
            <param index="0">
              <value>
                <![CDATA[4]]>
              </value>
            </param>
          </params>
          <reporter-output>
          </reporter-output>
        </test-method> <!-- fits -->
        <test-method signature="pushes()[pri:0, instance:QueueTest@6d8a00e3]" started-at="2026-12-25T12:11:41Z" name="pushes" finished-at="2026-12-25T12:11:41Z" duration-ms="1" status="PASS">
          <reporter-output>
          </reporter-output>
        </test-method> <!-- pushes -->
        <test-method signature="later()[pri:0, instance:QueueTest@6d8a00e3]" started-at="2026-12-25T12:11:41Z" name="later" finished-at="2026-12-25T12:11:41Z" duration-ms="0" status="SKIP">
          <exception class="org.testng.SkipException">
            <message>
              <![CDATA[not here]]>
            </message>
            <full-stacktrace>
              <![CDATA[org.testng.SkipException: not here
	at QueueTest.later(QueueTest.java:10)
]]>
            </full-stacktrace>
          </exception> <!-- org.testng.SkipException -->
          <reporter-output>
          </reporter-output>
        </test-method> <!-- later -->
        <test-method signature="waits()[pri:0, instance:QueueTest@6d8a00e3]" started-at="2026-12-25T12:11:41Z" name="waits" finished-at="2026-12-25T12:11:41Z" duration-ms="0" status="SKIP">
          <exception class="java.lang.AssertionError">
            <message>
              <![CDATA[too early expected [true] but found [false]]]>
            </message>
            <full-stacktrace>
              <![CDATA[java.lang.AssertionError: too early expected [true] but found [false]
	at org.testng.Assert.fail(Assert.java:94)
	at org.testng.Assert.failNotEquals(Assert.java:513)
	at org.testng.Assert.assertTrue(Assert.java:42)
	at QueueTest.waits(QueueTest.java:7)
]]>
            </full-stacktrace>
          </exception> <!-- java.lang.AssertionError -->
          <reporter-output>
          </reporter-output>
        </test-method> <!-- waits -->
        <test-method signature="waits()[pri:0, instance:QueueTest@6d8a00e3]" started-at="2026-12-25T12:11:41Z" name="waits" finished-at="2026-12-25T12:11:41Z" duration-ms="0" status="PASS">
          <reporter-output>
          </reporter-output>
        </test-method> <!-- waits -->
      </class> <!-- QueueTest -->
    </test> <!-- Command line test -->
  </suite> <!-- Command line suite -->
</testng-results>
