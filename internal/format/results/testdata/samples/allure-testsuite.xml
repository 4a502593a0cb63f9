<?xml version="1.0" encoding="UTF-8"?>
<ns2:test-suite xmlns:ns2="urn:model.allure.qatools.yandex.ru" start="1790000000000" stop="1790000003000">
  <name>shop.Cart</name>
  <test-cases>
    <test-case start="1790000000000" stop="1790000001000" status="failed">
      <name>pays</name>
      <failure><message>no route to the bank</message><stack-trace>at shop.Cart.pays(Cart.java:4)</stack-trace></failure>
      <steps><step status="passed"><name>opens the cart</name></step></steps>
      <parameters><parameter name="card" value="visa" kind="argument"/></parameters>
    </test-case>
    <test-case start="1790000001000" stop="1790000002000" status="passed">
      <name>pays</name>
      <parameters><parameter name="card" value="amex" kind="argument"/></parameters>
    </test-case>
    <test-case start="1790000002000" stop="1790000002000" status="pending"><name>refunds</name></test-case>
  </test-cases>
</ns2:test-suite>
