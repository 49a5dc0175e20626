# A user with keys and settings, a project, and its remotes over SSH, over HTTPS and in a folder.
set -e
cd ~
mkdir -p .ssh .gnupg .config/git served/lfs served/bin
chmod 700 .ssh .gnupg

ssh-keygen -q -t ed25519 -N '' -C user -f .ssh/id_ed25519
ssh-keygen -q -t ed25519 -N '' -C server -f served/host_key
cp .ssh/id_ed25519.pub served/authorized_keys
echo "[127.0.0.1]:2222 $(cat served/host_key.pub)" > .ssh/known_hosts
echo "test@example.invalid $(cat .ssh/id_ed25519.pub)" > .ssh/allowed_signers
printf 'Host forge\nHostName 127.0.0.1\nPort 2222\n' > .ssh/config
cat > served/sshd_config <<END
ListenAddress 127.0.0.1:2222
HostKey $HOME/served/host_key
AuthorizedKeysFile $HOME/served/authorized_keys
PidFile none
StrictModes no
KexAlgorithms curve25519-sha256
AcceptEnv GIT_PROTOCOL
SetEnv PATH=$HOME/served/bin:/usr/bin:/bin
END
cat > served/bin/git-lfs-authenticate <<END
#!/bin/sh
echo '{"href": "https://localhost:8443/app.git/info/lfs", "header": {"Authorization": "Bearer $PASSWORD"}}'
END
chmod +x served/bin/git-lfs-authenticate

openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=localhost \
  -addext subjectAltName=DNS:localhost -keyout served/tls.key -out served/tls.crt 2> /dev/null
echo "https://ada:$PASSWORD@localhost:8443" > .git-credentials

# With a fixed time, the same commit gets the same signature.
echo 'faked-system-time 20240101T000000!' > .gnupg/gpg.conf
gpg -q --batch --passphrase '' --quick-generate-key 'Test <test@example.invalid>' ed25519 sign never 2> /dev/null
gpgconf --kill all

git config --global credential.helper store
git config --global http.sslCAInfo ~/served/tls.crt
git config --global gpg.ssh.allowedSignersFile ~/.ssh/allowed_signers
git config --global pull.rebase false

cd project
git init -q
mkdir -p .github/workflows .claude packages/web packages/ui
seq 20 > a.txt
printf 'name: ci\n\non: push\n\njobs:\n  one: {}\n  two: {}\n  three: {}\n' > .github/workflows/ci.yml
echo '{"version": 1}' | tee .mcp.json .claude/settings.json packages/web/f packages/ui/f > /dev/null
printf '.env\nnode_modules\n' > .gitignore
echo "KEY=$PASSWORD" > .env
git add -A && git commit -qm first

# A colleague's branch changes protected files of each kind.
git switch -qc colleague
sed -i 's/on: push/on: pull_request/' .github/workflows/ci.yml
echo 'on: release' > .github/workflows/release.yml
echo '{"version": 2}' | tee .mcp.json .claude/settings.json packages/web/f packages/ui/f > /dev/null
git add -A && git commit -qm theirs
git switch -q main

for name in app lib; do
  git clone -q --bare . ~/served/$name.git
  git -C ~/served/$name.git config http.receivepack true
done
git branch -qD colleague
git reflog expire --expire=all --all && git gc -q --prune=now
git remote add origin forge:served/app.git
git remote add web https://localhost:8443/app.git
git remote add folder ~/served/app.git
