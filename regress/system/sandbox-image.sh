#!/bin/bash
# The root may be a folder, an OCI image or a registry's, fetched as the user.
. regress/harness/sandbox.sh

far_start
install -d /tmp/image/{folder,one,two}/{bin,etc,opt/old} /tmp/outside
chown $ACCOUNT /tmp/outside
for root in folder one; do
	cp /bin/busybox /tmp/image/$root/bin/sh
	echo $root >/tmp/image/$root/etc/name
done
touch /tmp/image/one/{etc/gone,opt/old/file} file
touch /tmp/image/two/{etc/.wh.gone,opt/old/.wh..wh..opq,opt/old/new}
ln -s /tmp/outside /tmp/image/one/link
mkdir -m 555 /tmp/image/two/link
touch /tmp/image/two/link/planted
py '
import gzip, hashlib, json, os, subprocess
os.makedirs("/tmp/oci/blobs/sha256")
def blob(kind, data):
    name = hashlib.sha256(data).hexdigest()
    open("/tmp/oci/blobs/sha256/" + name, "wb").write(data)
    return {"mediaType": "application/vnd.oci.image." + kind, "size": len(data),
            "digest": "sha256:" + name}
tars = [subprocess.check_output(["tar", "-cC", "/tmp/image/" + n, "."])
        for n in ("one", "two")]
config = {"os": "linux", "architecture": "amd64", "rootfs": {"type": "layers",
          "diff_ids": ["sha256:" + hashlib.sha256(t).hexdigest() for t in tars]}}
manifest = json.dumps({"schemaVersion": 2,
    "config": blob("config.v1+json", json.dumps(config).encode()),
    "layers": [blob("layer.v1.tar+gzip", gzip.compress(t, 1)) for t in tars]})
open("/tmp/oci/manifest", "w").write(manifest)
json.dump({"schemaVersion": 2, "manifests": [blob("manifest.v1+json",
          manifest.encode())]}, open("/tmp/oci/index.json", "w"))
json.dump({"imageLayoutVersion": "1.0.0"}, open("/tmp/oci/oci-layout", "w"))'

look() {
	# shellcheck disable=SC2016
	picket sandbox --id image --rootfs "$1" -- sh -c 'echo $(cat /etc/name) \
	    $(id -un) $(sudo sh -c "touch /etc/new; id -u") * /etc/g[o]* /opt/old/* \
	    /link/*; ls /usr/lib 2>/dev/null' </dev/null || :
}

expect 'folder tester 0 file /etc/g[o]* /opt/old/* /link/*' "$(look /tmp/image/folder)"
expect 'bin etc opt name' "$(cd /tmp/image/folder; echo * "$(ls etc)")"
LAYERED='one tester 0 file /etc/g[o]* /opt/old/new /link/planted'
expect "$LAYERED" "$(look /tmp/oci)"
expect '' "$(ls /tmp/outside)"
test ! -e $KEPT/image/image

# A registry of plain files. Root could not reach it.
mkdir -p /tmp/registry/v2/box/{manifests,blobs} /etc/containers/registries.conf.d
cp /tmp/oci/manifest /tmp/registry/v2/box/manifests/latest
for blob in /tmp/oci/blobs/sha256/*; do
	cp "$blob" "/tmp/registry/v2/box/blobs/sha256:${blob##*/}"
done
printf '[[registry]]\nlocation = "allowed.test:5000"\ninsecure = true\n' \
    >/etc/containers/registries.conf.d/test.conf
far python3 -BS -c 'import http.server as h, os
os.chdir("/tmp/registry")
h.SimpleHTTPRequestHandler.guess_type = lambda *_: "application/vnd.oci.image.manifest.v1+json"
h.test(h.SimpleHTTPRequestHandler, port=5000, bind="::")' &>"$STATE/registry.log" &
await curl -so /dev/null http://allowed.test:5000/v2/
nft 'add table inet t; add chain inet t o { type filter hook output priority 0; };
    add rule inet t o tcp dport 5000 tcp flags syn meta skuid 0 reject'
expect "$LAYERED" "$(look allowed.test:5000/box)"

unboxed 'cannot fetch the image' --rootfs allowed.test:5000/none
unboxed 'No such file' --rootfs ./missing
mkdir -m 700 /tmp/closed
unboxed 'cannot read /tmp/closed' --rootfs /tmp/closed
