apiVersion: v2
name: espalier-hub
description: The hub of an Espalier fleet
version: 0.1.0
kubeVersion: ">=1.34.0-0"
