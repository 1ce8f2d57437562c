name: Seatrial
description: Check that a Kubernetes add-on installs, survives and leaves cleanly on every version that it claims.
branding: {icon: anchor, color: blue}

inputs:
  command:
    description: The command, such as run, plan or report. If it is empty, seatrial is only put on PATH.
    default: run
  args:
    description: Its arguments. They are split at white space outside quotes, and may be patterns.
    default: ""
  installer:
    description: For run, plan and prepare, the installers of charts, such as helm3,helm4. By default the matrix decides.
    default: ""
  changed-since:
    description: For run, plan and prepare, a git revision. Only the add-ons that differ from it are taken, with their dependents.
    default: ""
  working-directory:
    description: Where the command runs.
    default: .
  cache:
    description: Whether to keep the public images that run and prepare download, from one job to the next.
    default: "true"

outputs:
  matrix:
    description: After plan, a job matrix whose jobs have k8s and shard.
    value: ${{ steps.command.outputs.matrix }}

runs:
  using: composite
  steps:
    # hashFiles reads only the workspace, and an action is unpacked outside it.
    - id: keys
      shell: bash
      working-directory: ${{ github.action_path }}
      env:
        REF: ${{ github.action_ref }}
        WORK: ${{ github.workflow }} ${{ github.job }} ${{ inputs.working-directory }} ${{ inputs.args }}
      run: |
        source=$(find go.mod go.sum cmd internal addons scenarios docs -type f | LC_ALL=C sort | git hash-object --stdin-paths | git hash-object --stdin)
        {
          echo "version=${REF:-devel}+${source:0:12}"
          echo "work=$(git hash-object --stdin <<<"$WORK")"
          echo "week=$(date +%G-%V)"
        } >>"$GITHUB_OUTPUT"

    - id: release
      shell: bash
      working-directory: ${{ github.action_path }}
      env:
        REPOSITORY: ${{ github.action_repository }}
        REF: ${{ github.action_ref }}
        GH_TOKEN: ${{ github.token }}
      run: hack/download-release.sh "$GITHUB_SERVER_URL" "$REPOSITORY" "$REF" "$RUNNER_TEMP/seatrial-bin" >>"$GITHUB_OUTPUT"

    - id: program
      if: steps.release.outputs.tag == ''
      uses: actions/cache/restore@v6
      with:
        path: ${{ runner.temp }}/seatrial-bin
        key: seatrial-program-${{ runner.os }}-${{ runner.arch }}-${{ steps.keys.outputs.version }}

    # The runner's Go fetches the toolchain that go.mod asks for, so the job's own Go stays as it is.
    - if: steps.release.outputs.tag == '' && steps.program.outputs.cache-hit != 'true'
      shell: bash
      working-directory: ${{ github.action_path }}
      env:
        VERSION: ${{ steps.keys.outputs.version }}
      run: |
        CGO_ENABLED=0 GOTOOLCHAIN=auto GOWORK=off GOFLAGS='' GOOS='' GOARCH='' go build -trimpath -buildvcs=false \
          -ldflags="-s -w -X github.com/seatrial/seatrial/internal/cli.stamp=$VERSION" -o "$RUNNER_TEMP/seatrial-bin/seatrial" ./cmd/seatrial

    - if: steps.release.outputs.tag == '' && steps.program.outputs.cache-hit != 'true'
      uses: actions/cache/save@v6
      with:
        path: ${{ runner.temp }}/seatrial-bin
        key: ${{ steps.program.outputs.cache-primary-key }}

    - id: downloads
      if: inputs.cache == 'true' && (inputs.command == 'run' || inputs.command == 'prepare')
      uses: actions/cache/restore@v6
      with:
        path: ${{ runner.temp }}/seatrial-cache/images
        key: seatrial-images-${{ runner.os }}-${{ runner.arch }}-${{ steps.keys.outputs.work }}-${{ steps.keys.outputs.week }}

    - id: command
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        COMMAND: ${{ inputs.command }}
        ARGS: ${{ inputs.args }}
        INSTALLER: ${{ inputs.installer }}
        CHANGED_SINCE: ${{ inputs.changed-since }}
      run: |
        export PATH=$RUNNER_TEMP/seatrial-bin:$PATH SEATRIAL_CACHE=${SEATRIAL_CACHE:-$RUNNER_TEMP/seatrial-cache}
        echo "$RUNNER_TEMP/seatrial-bin" >>"$GITHUB_PATH"
        echo "SEATRIAL_CACHE=$SEATRIAL_CACHE" >>"$GITHUB_ENV"
        set -- ${INSTALLER:+"--installer=$INSTALLER"} ${CHANGED_SINCE:+"--changed-since=$CHANGED_SINCE"}
        # xargs reads quotes, and evaluates nothing. A backslash stays, since --set needs it.
        words=$(xargs -r printf '%s\n' <<<"${ARGS//\\/$'\1'}")
        IFS=$'\n'
        # shellcheck disable=SC2086 # Each line is one argument, and may be a pattern.
        set -- "$@" ${words//$'\1'/\\}
        if [[ $COMMAND == plan ]]; then
          matrix=$(seatrial plan --format github "$@")
          echo "matrix=$matrix" | tee -a "$GITHUB_OUTPUT"
        elif [[ $COMMAND ]]; then
          exec seatrial "$COMMAND" "$@"
        fi

    # Whoever can open a pull request can read the cache. So it gets no source, since nobody can tell whether git needed
    # credentials, and no image once Seatrial has marked one as private.
    # It is saved after a failed cell too, which is when the job runs again.
    - id: public
      if: ${{ !cancelled() && steps.downloads.outcome == 'success' && steps.downloads.outputs.cache-hit != 'true' }}
      shell: bash
      run: |
        images=$RUNNER_TEMP/seatrial-cache/images
        if [[ -d $images && ! -e $images/private ]]; then echo "save=true" >>"$GITHUB_OUTPUT"; fi

    - if: ${{ !cancelled() && steps.public.outputs.save == 'true' }}
      uses: actions/cache/save@v6
      with:
        path: ${{ runner.temp }}/seatrial-cache/images
        key: ${{ steps.downloads.outputs.cache-primary-key }}
