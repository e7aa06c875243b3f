evq_host_only()

include(../codegen/Pytest.cmake)
evq_add_pytest(docs test_examples.py test_links.py)
