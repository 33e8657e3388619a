# managed-by: locator
policy:
  allow_implicit_invocation: false
