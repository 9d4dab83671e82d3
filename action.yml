name: driftlens
description: Check Kubernetes manifests and Helm values, and show what a deploy would change
branding:
  icon: search
  color: blue

inputs:
  paths:
    description: Files or folders to check, one a line
    default: .
  args:
    description: More flags of `driftlens check`, one a line, as `--flag` or `--flag=value`
    default: ""
  fail-on:
    description: The lowest severity that fails the step, `error` or `warning`. By default `error`
    default: ""
  require-schemas:
    description: Fail on a resource that has no schema
    default: "false"
  changed-since:
    description: Check only what the changes since this git revision feed
    default: ""
  shard:
    description: Check only part I of N, written I/N
    default: ""
  summary:
    description: Write the report to the job's summary
    default: "true"
  sarif-file:
    description: Also write the findings to this file, as SARIF
    default: ""

runs:
  using: composite
  steps:
    - name: Build driftlens
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        # `npm ci` builds through `prepare`. A second use in the same job finds that done.
        [[ -f dist/driftlens.js ]] || npm ci --include=dev --no-audit --no-fund

    - name: Run driftlens
      shell: bash
      # Inputs go through the environment, so that the shell never reads them as code.
      env:
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_REQUIRE_SCHEMAS: ${{ inputs.require-schemas }}
        INPUT_CHANGED_SINCE: ${{ inputs.changed-since }}
        INPUT_SHARD: ${{ inputs.shard }}
        INPUT_SUMMARY: ${{ inputs.summary }}
        INPUT_SARIF_FILE: ${{ inputs.sarif-file }}
      run: |
        words=()
        add_lines() { while read -r line; do [[ -z $line ]] || words+=("$line"); done <<<"$1"; }
        is_on() {
          case $2 in
            true) return 0 ;;
            false) return 1 ;;
            *) echo "::error::The input $1 must be true or false." && exit 2 ;;
          esac
        }
        check() { node "$GITHUB_ACTION_PATH/dist/driftlens.js" check "$@" "${words[@]}"; }
        # Status 1 means findings, which the first run has already counted.
        report() { check "$@" || [[ $? == 1 ]] || exit 2; }

        [[ -z $INPUT_FAIL_ON ]] || words+=("--fail-on=$INPUT_FAIL_ON")
        [[ -z $INPUT_CHANGED_SINCE ]] || words+=("--changed-since=$INPUT_CHANGED_SINCE")
        [[ -z $INPUT_SHARD ]] || words+=("--shard=$INPUT_SHARD")
        if is_on require-schemas "$INPUT_REQUIRE_SCHEMAS"; then words+=(--require-schemas); fi
        add_lines "$INPUT_ARGS"
        words+=(--)
        add_lines "$INPUT_PATHS"

        status=0
        check --format github || status=$?
        ((status < 2)) || exit "$status"
        if is_on summary "$INPUT_SUMMARY"; then report --format markdown >>"$GITHUB_STEP_SUMMARY"; fi
        [[ -z $INPUT_SARIF_FILE ]] || report --format sarif "--output=$INPUT_SARIF_FILE" >/dev/null
        exit "$status"
