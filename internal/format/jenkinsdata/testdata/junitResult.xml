<?xml version='1.1' encoding='UTF-8'?>
<result plugin="junit@1380">
  <suites>
    <suite>
      <name>shop.CartTest</name>
      <stdout>starting</stdout>
      <enclosingBlockNames><string>linux</string><string>Test</string></enclosingBlockNames>
      <cases>
        <case>
          <duration>0.5</duration><className>shop.CartTest</className><testName>adds</testName><skipped>false</skipped>
          <flakyFailures><failure><message>connection reset</message><stackTrace>at shop.Cart.add</stackTrace></failure></flakyFailures>
        </case>
        <case><duration>0.1</duration><className>shop.CartTest</className><testName>pays</testName><skipped>false</skipped></case>
      </cases>
    </suite>
    <suite>
      <name>shop.CartTest</name>
      <enclosingBlockNames><string>windows</string><string>Test</string></enclosingBlockNames>
      <cases>
        <case><duration>0.0</duration><className>shop.CartTest</className><testName>adds</testName><skipped>true</skipped></case>
        <case>
          <duration>0.1</duration><className>shop.CartTest</className><testName>pays</testName><skipped>false</skipped>
          <errorStackTrace>&#x1b;[31mexpected &lt;1&gt;&#x1b;[0m
	at shop.CartTest.pays</errorStackTrace>
          <errorDetails>expected &lt;1&gt;</errorDetails>
          <flakyFailures/>
        </case>
      </cases>
    </suite>
  </suites>
  <duration>0.7</duration>
</result>
