# managed-by: locator
name: locator
version: "0.1.0"
description: Find code by what it does, learn why it is there, and recall what was decided.
provides_hooks:
  - pre_llm_call
  - transform_tool_result
  - on_session_end
  - on_session_finalize
