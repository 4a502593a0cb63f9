<?xml version="1.0" encoding="UTF-8" ?>
<testsuites name="vitest tests" tests="15" failures="5" errors="0" time="0.385791153">
    <testsuite name="cart.test.js" timestamp="2026-12-31T11:02:19.753Z" hostname="ci" tests="7" failures="1" errors="0" skipped="2" time="0.023020074">
        <testcase classname="cart.test.js" name="cart &gt; adds an item" time="0.001071609">
        </testcase>
        <testcase classname="cart.test.js" name="cart &gt; totals &gt; rounds down" time="0.019164514">
            <system-out>
rounding

            </system-out>
            <failure message="expected 1.5 to be 1 // Object.is equality" type="AssertionError">
AssertionError: expected 1.5 to be 1 // Object.is equality

- Expected
+ Received

- 1
+ 1.5

 ❯ cart.test.js:6:70
            </failure>
        </testcase>
        <testcase classname="cart.test.js" name="cart &gt; totals &gt; is zero when empty" time="0.000185997">
        </testcase>
        <testcase classname="cart.test.js" name="cart &gt; ships abroad" time="0">
            <skipped/>
        </testcase>
        <testcase classname="cart.test.js" name="cart &gt; takes vouchers" time="0">
            <skipped/>
        </testcase>
        <testcase classname="cart.test.js" name="cart &gt; syncs" time="0.000827554">
        </testcase>
        <testcase classname="cart.test.js" name="at the top" time="0.000123614">
        </testcase>
    </testsuite>
    <testsuite name="hook.test.js" timestamp="2026-12-31T11:02:19.784Z" hostname="ci" tests="4" failures="3" errors="0" skipped="0" time="0.010523505">
        <testcase classname="hook.test.js" name="db &gt; reads" time="0.000229422">
        </testcase>
        <testcase classname="hook.test.js" name="same &gt; a" time="0.00050951">
            <failure message="down" type="Error">
Error: down
 ❯ hook.test.js:3:75
            </failure>
        </testcase>
        <testcase classname="hook.test.js" name="same &gt; b" time="0.000331785">
            <failure message="down" type="Error">
Error: down
 ❯ hook.test.js:3:75
            </failure>
        </testcase>
        <testcase classname="hook.test.js" name="db" time="0.009416274">
            <failure message="cannot close" type="Error">
Error: cannot close
 ❯ hook.test.js:2:47
            </failure>
        </testcase>
    </testsuite>
    <testsuite name="load.test.js" timestamp="2026-12-31T11:02:19.827Z" hostname="ci" tests="1" failures="1" errors="0" skipped="0" time="0">
        <testcase classname="load.test.js" name="load.test.js" time="0">
            <failure message="Cannot find module &apos;./missing.js&apos; imported from /app/load.test.js" type="Error">
Error: Cannot find module &apos;./missing.js&apos; imported from /app/load.test.js
 ❯ load.test.js:1:1

⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯
Serialized Error: { code: &apos;ERR_MODULE_NOT_FOUND&apos; }
            </failure>
        </testcase>
    </testsuite>
    <testsuite name="pay.test.js" timestamp="2026-12-31T11:02:19.840Z" hostname="ci" tests="2" failures="0" errors="0" skipped="0" time="0.000628597">
        <testcase classname="pay.test.js" name="pays" time="0.000260859">
        </testcase>
        <testcase classname="pay.test.js" name="refunds" time="0.000131627">
        </testcase>
    </testsuite>
    <testsuite name="stray.test.js" timestamp="2026-12-31T11:02:19.849Z" hostname="ci" tests="1" failures="0" errors="0" skipped="0" time="0.351618977">
        <testcase classname="stray.test.js" name="saves" time="0.351191349">
        </testcase>
    </testsuite>
</testsuites>
