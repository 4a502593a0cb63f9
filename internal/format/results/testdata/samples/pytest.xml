<?xml version="1.0" encoding="utf-8"?><testsuites name="pytest tests"><testsuite name="pytest" errors="1" failures="2" skipped="2" tests="8" time="0.063" timestamp="2026-12-25T12:00:03.966803+00:00" hostname="ci"><testcase classname="tests.test_queue" name="test_push" time="0.001" /><testcase classname="tests.test_queue" name="test_drain" time="0.001" /><testcase classname="tests.test_queue" name="test_drain" time="0.001"><failure message="assert 3 == 0">def test_drain():
        print("[ RUN      ] Ring.Quoted")
        print("tests/test_other.py::test_quoted PASSED")
&gt;       assert 3 == 0
E       assert 3 == 0

tests/test_queue.py:16: AssertionError</failure></testcase><testcase classname="tests.test_queue" name="test_wait" time="0.001" /><testcase classname="tests.test_queue" name="test_wait" time="0.000" /><testcase classname="tests.test_queue" name="test_connect" time="0.000" /><testcase classname="tests.test_queue" name="test_connect" time="0.000"><error message="failed on setup with &quot;OSError: port in use&quot;">@pytest.fixture
    def server():
&gt;       raise OSError("port in use")
E       OSError: port in use

tests/test_queue.py:8: OSError</error></testcase><testcase classname="tests.test_queue" name="test_later" time="0.000"><skipped type="pytest.skip" message="not here">/build/py/tests/test_queue.py:25: not here</skipped></testcase><testcase classname="tests.test_queue" name="test_known" time="0.000"><skipped type="pytest.xfail" message="" /></testcase><testcase classname="tests.test_queue.TestSizes" name="test_fits[a - b]" time="0.001" /><testcase classname="tests.test_queue.TestSizes" name="test_fits[a - b]" time="0.001"><failure message="AssertionError: assert 'a - b' != 'a - b'">self = &lt;test_queue.TestSizes object at 0x7f41a5d010f0&gt;, size = 'a - b'

    @pytest.mark.parametrize("size", ["a - b", "1.5 kB"])
    def test_fits(self, size):
&gt;       assert size != "a - b"
E       AssertionError: assert 'a - b' != 'a - b'

tests/test_queue.py:36: AssertionError</failure></testcase><testcase classname="tests.test_queue.TestSizes" name="test_fits[1.5 kB]" time="0.000" /></testsuite></testsuites>