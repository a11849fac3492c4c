# Sourced before a check that runs Gradle. Gradle writes to its home in every run, so the check gets a new one.
# It reads the user's downloads through Gradle's read-only cache, and through links to distributions and JDKs.
goal_from="${GRADLE_USER_HOME:-$HOME/.gradle}"
export GRADLE_USER_HOME="$TMPDIR/gradle-home"

if [ -d "$goal_from/caches/modules-2" ]; then export GRADLE_RO_DEP_CACHE="$goal_from/caches"; fi

for goal_file in "$goal_from"/wrapper/dists/*/*/* "$goal_from"/jdks/*; do
  case "$goal_file" in *.lck | *.lock | *.part | *\*) continue ;; esac
  goal_link="$GRADLE_USER_HOME${goal_file#"$goal_from"}"
  mkdir -p "${goal_link%/*}" && ln -sfn "$goal_file" "$goal_link"
done
