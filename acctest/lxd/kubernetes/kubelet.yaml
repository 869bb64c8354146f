apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
authentication: {x509: {clientCAFile: /srv/ca.crt}}
clusterDomain: cluster.local
resolvConf: ""
maxPods: 250
volumePluginDir: /run/volume-plugins

# The host's settings, firewall and control groups are left alone.
protectKernelDefaults: true
makeIPTablesUtilChains: false
cgroupsPerQOS: false
enforceNodeAllocatable: []
oomScoreAdj: 0

# The host's swap and a full disk are no reason to refuse or evict a pod.
failSwapOn: false
localStorageCapacityIsolation: false
imageGCHighThresholdPercent: 100
evictionHard: {memory.available: "0%"}

# Juju gives the probes of its database one second, which a busy machine overruns.
featureGates: {ExecProbeTimeout: false}
