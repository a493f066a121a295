# The image of espalier-hub. None is published: "make push REGISTRY=HOST/PATH" builds it.
image: ""
replicas: 1
# Further flags of espalier-hub. It serves metrics on port 8080, and with --metrics-listen= on none.
args: []
# In place of the default requests.
resources: {}
imagePullSecrets: []
nodeSelector: {}
tolerations: []
priorityClassName: ""

# The image for the join commands that "espalier token create" prints.
agentImage: ""
