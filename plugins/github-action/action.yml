name: locator check
description: Tell a pull request which recorded decisions it touches, and fail when one no longer matches its code.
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
  comment:
    description: >-
      Whether to keep one comment on the pull request: the decisions that it touches, and its brief. It needs
      the permission pull-requests: write. Without it, as for a fork, the job summary is used.
    default: "false"
  quote-remote:
    description: >-
      Whether memories and conversations from the remote may be quoted in the comment, the summary, the
      annotations and the log. Whoever can see the pull request then sees them.
    default: "false"
  warn-only:
    description: Whether a stale decision is only a warning, and the step passes.
    default: "false"
  token:
    description: The token that writes the comment.
    default: ${{ github.token }}
  index:
    description: >-
      Whether to keep the code index fresh in the cache. With "false", only decisions are checked, and less
      is installed.
    default: "true"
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
    - name: Read the inputs
      shell: bash
      env:
        SWITCHES: >-
          comment=${{ inputs.comment }} quote-remote=${{ inputs.quote-remote }}
          warn-only=${{ inputs.warn-only }} index=${{ inputs.index }}
      run: |
        shopt -s nocasematch
        for switch in $SWITCHES; do
          if [[ ! $switch =~ =(true|false)$ ]]; then
            echo "::error::The input ${switch%%=*} takes true or false."
            exit 2
          fi
        done

    - id: python
      if: inputs.install == 'true'
      uses: actions/setup-python@v6
      with:
        python-version: "3.12"
        update-environment: false

    - name: Install locator
      if: inputs.install == 'true'
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        INDEX: ${{ inputs.index == 'true' }}
        REMOTE: ${{ inputs.remote }}
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/locator-program"
        scripts="$RUNNER_TEMP/locator-program/bin"
        [ -d "$scripts" ] || scripts="$RUNNER_TEMP/locator-program/Scripts"
        # A pull from the repository's own folder always takes its vectors, which need their store.
        if [ "$INDEX" = true ] || [ -n "$(git ls-files '*/parts/*.lance/*')" ]; then
          "$scripts/python" -m pip install --quiet "$GITHUB_ACTION_PATH/../.."
        else
          "$scripts/python" "$GITHUB_ACTION_PATH/dependencies.py" "$REMOTE" > "$RUNNER_TEMP/locator-needs.txt"
          "$scripts/python" -m pip install --quiet --no-compile -r "$RUNNER_TEMP/locator-needs.txt"
          "$scripts/python" -m pip install --quiet --no-compile --no-deps "$GITHUB_ACTION_PATH/../.."
        fi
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

    # A shallow clone is deepened only until it holds all of the change's commits.
    - name: Find the base
      id: base
      if: inputs.base != ''
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        BASE: ${{ inputs.base }}
        EVENT_BASE: ${{ github.event.pull_request.base.sha }}
        EVENT_HEAD: ${{ github.event.pull_request.head.sha }}
      run: |
        # GitHub's trial merge may be with a later commit than the event names.
        parents=$(git cat-file commit HEAD | sed -n '1,/^author /s/^parent //p' | tr '\n' ' ')
        read -r first second <<< "$parents"
        if [ "$BASE" = "$EVENT_BASE" ] && [ "$second" = "$EVENT_HEAD" ]; then BASE=$first; fi

        shallow=$(git rev-parse --git-path shallow)
        if ! base=$(git rev-parse --verify --quiet --end-of-options "$BASE^{commit}"); then
          if [ -s "$shallow" ]; then depth=--depth=1; else depth=--no-tags; fi
          git fetch --quiet --no-tags "$depth" origin -- "$BASE"
          base=$(git rev-parse "FETCH_HEAD^{commit}")
        fi
        for depth in 16 256 4096 2147483647; do
          [ -s "$shallow" ] && git rev-list "$base..HEAD" | grep -Ff "$shallow" > /dev/null || break
          git fetch --quiet --no-tags --depth="$depth" origin -- "$base" "$(git rev-parse HEAD)" || break
        done
        echo "commit=$base" >> "$GITHUB_OUTPUT"

    - name: Restore the index
      id: restore
      if: inputs.index == 'true'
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
        VECTORS: ${{ inputs.vectors == 'true' && inputs.index == 'true' }}
        QUOTE: ${{ inputs.quote-remote == 'true' }}
      run: |
        if [ "$VECTORS" = true ]; then option=--vectors; else option=--no-vectors; fi
        # Its notes name the remote's people. An error comes without them.
        log="$RUNNER_TEMP/locator-pull.log"
        locator sync --pull "$option" -- "$REMOTE" > "$log" 2>&1 || { cat "$log"; exit 2; }
        # The brief then draws on the committed folder too.
        if [ "$QUOTE" = true ]; then locator sync --pull; fi

    - name: Update the index
      if: inputs.index == 'true'
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        VECTORS: ${{ inputs.vectors }}
      run: |
        if [ "$VECTORS" = true ]; then locator index; else locator index --no-vectors; fi

    - name: Save the index
      if: inputs.index == 'true' && steps.restore.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/locator-index
        key: locator-${{ runner.os }}-${{ inputs.vectors }}-${{ github.sha }}

    - name: Check
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        BASE: ${{ steps.base.outputs.commit }}
        INDEX: ${{ inputs.index == 'true' }}
        COMMENT: ${{ inputs.comment == 'true' }}
        QUOTE: ${{ inputs.quote-remote == 'true' && inputs.remote != '' }}
        WARN: ${{ inputs.warn-only == 'true' }}
        GITHUB_TOKEN: ${{ inputs.token }}
      run: |
        options=(--format github)
        if [ -n "$BASE" ]; then options+=(--base "$BASE"); fi
        if [ "$INDEX" != true ]; then options+=(--no-index); fi
        if [ "$COMMENT" = true ]; then options+=(--comment); fi
        if [ "$WARN" = true ]; then options+=(--warn); fi
        if [ "$QUOTE" = true ]; then options+=(--quote all); else options+=(--quote committed); fi
        locator check "${options[@]}"
