apiVersion: v2
name: espalier-agent
description: The agent that joins a cluster to an Espalier hub
version: 0.1.0
