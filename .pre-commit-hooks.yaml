- id: locator-check
  name: locator check
  description: Fail when a commit changes code that a recorded decision is anchored to.
  entry: locator check --no-index --base HEAD
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
  minimum_pre_commit_version: "3.2.0"
