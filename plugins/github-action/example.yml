# Copy this to .github/workflows/locator.yml. It expects locator's repository in tools/locator, as a
# submodule for instance. For a copy on GitHub, write OWNER/REPOSITORY/plugins/github-action@REF instead.
name: locator
on:
  pull_request:
  push:
    branches: [main]
permissions:
  contents: read
  pull-requests: write
# So that an earlier run cannot overwrite a later one's comment.
concurrency:
  group: locator-${{ github.ref }}
  cancel-in-progress: true
jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          submodules: true
      - uses: ./tools/locator/plugins/github-action
        with:
          comment: "true"
          index: "false"
