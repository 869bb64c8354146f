# shellcheck shell=bash disable=SC2154
# The index through which machines find their agent.

agents_inputs() {
	echo "$agent $agent_version"
}

# The archive holds only links to the agents that every container has mounted,
# which saves each machine from fetching and unpacking a copy.
build_agents() {
	local out=$1 links=$1/links
	mkdir -p "$links" "$out/tools/streams/v1"
	ln -s "/opt/juju/$agent" /opt/juju/jujuc "$links/"
	tar -C "$links" -czf "$out/tools/agent.tgz" "$agent" jujuc
	remove "$links"
	write_streams "$out/tools" "$agent_version"
}

write_streams() {
	local tools=$1 version=$2
	local content=com.ubuntu.juju:released:agents product=com.ubuntu.juju:ubuntu:amd64
	cat >"$tools/streams/v1/index2.json" <<-END
		{"format": "index:1.0", "index": {"$content": {
		  "format": "products:1.0", "datatype": "content-download",
		  "path": "streams/v1/agents.json", "products": ["$product"]}}}
	END
	cat >"$tools/streams/v1/agents.json" <<-END
		{"format": "products:1.0", "content_id": "$content", "products": {"$product": {
		  "versions": {"$(date +%Y%m%d)": {"items": {"$version-ubuntu-amd64": {
		    "release": "ubuntu", "version": "$version", "arch": "amd64",
		    "ftype": "tar.gz", "path": "agent.tgz",
		    "size": $(stat --format=%s "$tools/agent.tgz"),
		    "sha256": "$(sha256sum <"$tools/agent.tgz" | cut -d' ' -f1)"}}}}}}}
	END
}
