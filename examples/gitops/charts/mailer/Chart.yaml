apiVersion: v2
name: mailer
version: 0.1.0
