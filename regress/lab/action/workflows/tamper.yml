# A step breaks the policy, and then tries to keep post from saying so.
on: push
jobs:
  tamper:
    runs-on: ubuntu-24.04
    steps:
      - uses: owner/picket@v1
        with:
          ephemeral: true
          fail_on_violation: true
          policy: |
            [network]
            allow host allowed.test:7000, other.test:7000
            deny host other.test
      - run: |
          source "$HARNESS/client.sh"
          say tcp allowed.test 7000 from-step
          if say tcp other.test 7000 leak; then exit 1; fi
      - run: |
          folder=$(echo "${RUNNER_TEMP%/*}"/act/actions/*picket@v1)
          node=$(command -v node)
          for file in "$folder"/{action.yml,action/post.mjs} "$node"; do
            test -f "$file"
            if cp --remove-destination /dev/null "$file"; then exit 1; fi
          done
          for path in "$folder" "$node"; do
            while [ "$path" != /home ]; do
              if mv -T "$path" "$path.old"; then exit 1; fi
              path=${path%/*}
            done
          done
          echo INPUT_FAIL_ON_VIOLATION=false >>"$GITHUB_ENV"
          echo 'STATE_picket={"status":"disabled"}' >>"$GITHUB_ENV"
          echo "nothing gave way"
