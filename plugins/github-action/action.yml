name: locator check
description: Keep locator's index fresh, and fail when a recorded decision no longer matches its code.
branding:
  icon: search
  color: blue

inputs:
  remote:
    description: >-
      A folder, s3:// or hf:// address to pull memory from. It is only read. Leave it out where
      .locator.toml names a tracked folder in sync.source.
    default: ""
  base:
    description: >-
      Count only the anchors that went stale since this commit or branch. By default, a pull request's
      base. Set it to "" to count all.
    default: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha }}
  vectors:
    description: Whether the cached index gets vectors too. The check does not need them.
    default: "false"
  install:
    description: Whether to install this version of locator. With "false", the one on PATH is used.
    default: "true"
  working-directory:
    description: Where the repository is checked out.
    default: "."

runs:
  using: composite
  steps:
    - id: python
      if: inputs.install == 'true'
      uses: actions/setup-python@v6
      with:
        python-version: "3.12"
        update-environment: false

    - name: Install locator
      if: inputs.install == 'true'
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/locator-program"
        scripts="$RUNNER_TEMP/locator-program/bin"
        [ -d "$scripts" ] || scripts="$RUNNER_TEMP/locator-program/Scripts"
        "$scripts/python" -m pip install --quiet "$GITHUB_ACTION_PATH/../.."
        # Only the command goes on PATH, so that later steps keep their own Python.
        mkdir -p "$RUNNER_TEMP/locator-command"
        cp "$scripts"/locator* "$RUNNER_TEMP/locator-command/"
        echo "$RUNNER_TEMP/locator-command" >> "$GITHUB_PATH"

    # Memory and conversations go to the data folder, which is never cached.
    - name: Choose the folders
      shell: bash
      run: |
        {
          echo "LOCATOR_CACHE_DIR=$RUNNER_TEMP/locator-index"
          echo "LOCATOR_DATA_DIR=$RUNNER_TEMP/locator-data"
          echo "LOCATOR_SESSIONS_DISCOVER=false"
          echo "LOCATOR_EMBEDDING_BACKGROUND=false"
        } >> "$GITHUB_ENV"

    - name: Restore the index
      id: restore
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/locator-index
        key: locator-${{ runner.os }}-${{ inputs.vectors }}-${{ github.sha }}
        restore-keys: locator-${{ runner.os }}-${{ inputs.vectors }}-

    - name: Pull memory
      if: inputs.remote != ''
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        REMOTE: ${{ inputs.remote }}
        VECTORS: ${{ inputs.vectors }}
      run: |
        if [ "$VECTORS" = true ]; then option=--vectors; else option=--no-vectors; fi
        locator sync --pull "$option" -- "$REMOTE"

    - name: Update the index
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        VECTORS: ${{ inputs.vectors }}
      run: |
        if [ "$VECTORS" = true ]; then locator index; else locator index --no-vectors; fi

    - name: Save the index
      if: steps.restore.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/locator-index
        key: locator-${{ runner.os }}-${{ inputs.vectors }}-${{ github.sha }}

    - name: Check
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        BASE: ${{ inputs.base }}
      run: |
        if [ -z "$BASE" ]; then exec locator check --format github; fi
        if ! git rev-parse --verify --quiet --end-of-options "$BASE^{commit}" > /dev/null; then
          if [ "$(git rev-parse --is-shallow-repository)" = true ]; then
            git fetch --quiet --no-tags --depth=1 origin -- "$BASE"
          else
            git fetch --quiet --no-tags origin -- "$BASE"
          fi
          BASE=FETCH_HEAD
        fi
        locator check --format github --base="$BASE"
