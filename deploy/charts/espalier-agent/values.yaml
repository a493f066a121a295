# The image of espalier-agent. None is published: "make push REGISTRY=HOST/PATH" builds it.
image: ""
replicas: 1
# Further flags of espalier-agent. With --metrics-listen=:8080, Prometheus can scrape it.
args: []
# In place of the default requests.
resources: {}
imagePullSecrets: []
nodeSelector: {}
tolerations: []
priorityClassName: ""

# This cluster's name on the hub.
clusterName: ""
# As "espalier token create -o yaml" prints them. Without a token, bring your own
# Secret bootstrap-hub-kubeconfig in open-cluster-management-agent.
hubAPIServer: ""
hubCAData: ""
token: ""
proxyURL: ""

# Run before the cluster has a pod network.
hostNetwork: false
# The https://HOST:PORT at which the pod reaches its own cluster, if not by its Service.
clusterAPIServer: ""
