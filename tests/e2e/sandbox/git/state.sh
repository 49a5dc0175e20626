# Prints all that a scenario may have changed.
describe() {
  git symbolic-ref -q HEAD || git rev-parse HEAD
  git for-each-ref
  git log --all --format='%H %an <%ae> %cn <%ce> %G? %s'
  git stash list
  git ls-files --stage
  git status --porcelain --ignored
  git config --local --list | grep -v '^lfs\.http' | sort
}
cd ~/project
find . -name .git -prune -printf '%h\n' | sort | while read -r top; do (cd "$top" && echo "== $top" && describe); done
find . \( -name .git -o -name node_modules \) -prune -o -printf '%y %m %p %l\n' -type f -exec cksum {} \; | sort
for repository in ~/served/*.git; do git -C "$repository" for-each-ref; done
find ~/served/lfs -type f -exec cksum {} + | sort
