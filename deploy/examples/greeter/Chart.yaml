apiVersion: v2
name: greeter
description: A web server with a generated password, to show a chart as an add-on
version: 1.0.0
