<?xml version="1.0" encoding="utf-8"?>
<testsuites>
	<testcase name="pushes" time="0.001511" classname="test"/>
	<testcase name="later #1" time="0.000181" classname="test">
		<skipped type="skipped" message="not here"/>
	</testcase>
	<testsuite name="sizes" time="0.001651" disabled="0" errors="0" tests="2" failures="1" skipped="0" hostname="ci">
		<testcase name="small" time="0.000293" classname="test"/>
		<testcase name="large" time="0.000902" classname="test" failure="does not fit">
			<failure type="testCodeFailure" message="does not fit">
Error [ERR_TEST_FAILURE]: does not fit
    at async Promise.all (index 0) {
  code: 'ERR_TEST_FAILURE',
  failureType: 'testCodeFailure',
  cause: AssertionError [ERR_ASSERTION]: does not fit
      at TestContext.&lt;anonymous> (/build/tap/a.test.js:5:75)
      at Test.runInAsyncScope (node:async_hooks:206:9)
      at Test.run (node:internal/test_runner/test:796:25)
      at Suite.processPendingSubtests (node:internal/test_runner/test:526:18)
      at Test.postRun (node:internal/test_runner/test:889:19)
      at Test.run (node:internal/test_runner/test:835:12)
      at async Promise.all (index 0)
      at async Suite.run (node:internal/test_runner/test:1135:7)
      at async Test.processPendingSubtests (node:internal/test_runner/test:526:7) {
    generatedMessage: false,
    code: 'ERR_ASSERTION',
    actual: false,
    expected: true,
    operator: '=='
  }
}
			</failure>
		</testcase>
	</testsuite>
	<testcase name="known" time="0.000273" classname="test" failure="not yet">
		<skipped type="todo" message="true"/>
		<failure type="testCodeFailure" message="not yet">
[Error [ERR_TEST_FAILURE]: not yet] {
  code: 'ERR_TEST_FAILURE',
  failureType: 'testCodeFailure',
  cause: AssertionError [ERR_ASSERTION]: not yet
      at TestContext.&lt;anonymous> (/build/tap/a.test.js:6:42)
      at Test.runInAsyncScope (node:async_hooks:206:9)
      at Test.run (node:internal/test_runner/test:796:25)
      at Test.processPendingSubtests (node:internal/test_runner/test:526:18)
      at Suite.postRun (node:internal/test_runner/test:889:19)
      at Suite.run (node:internal/test_runner/test:1150:10)
      at async Test.processPendingSubtests (node:internal/test_runner/test:526:7) {
    generatedMessage: false,
    code: 'ERR_ASSERTION',
    actual: undefined,
    expected: undefined,
    operator: 'fail'
  }
}
		</failure>
	</testcase>
	<!-- tests 5 -->
	<!-- suites 1 -->
	<!-- pass 2 -->
	<!-- fail 1 -->
	<!-- cancelled 0 -->
	<!-- skipped 1 -->
	<!-- todo 1 -->
	<!-- duration_ms 20.857631 -->
</testsuites>
