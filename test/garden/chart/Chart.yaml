apiVersion: v2
name: gardenlet
description: Takes the main values of Gardener's gardenlet chart, for tests that run without it.
version: 0.1.0
