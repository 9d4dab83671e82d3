const repeated = (amount, make) => Array.from({ length: amount }, (_, i) => make(i)).join("");
const indented = (text, by) => text.replace(/^(?=.)/gm, " ".repeat(by));

/** 25 lines. */
const container = (name, i) => `- name: ${name}
  image: registry.example.com/shop/${name}:2.${i}.0
  args: ["--port=8080", "--verbose"]
  ports:
    - name: http
      containerPort: 8080
  env:
    - name: MODE
      value: primary # as in staging
    - name: TOKEN
      valueFrom:
        secretKeyRef:
          name: ${name}-token
          key: token
  resources:
    requests:
      cpu: 100m
      memory: 64Mi
    limits:
      memory: 256Mi
  readinessProbe:
    httpGet:
      path: /healthz
      port: http
    periodSeconds: 10
`;

/** 24 lines, and its containers. */
export const deployment = (i, containers = container(`app-${i}`, i)) => `apiVersion: apps/v1
kind: Deployment
metadata:
  name: app-${i}
  namespace: team-${i % 7}
  labels:
    app: app-${i}
    tier: backend
  annotations:
    example.com/contact: "team-${i % 7}@example.com"
spec:
  # Sized for the evening peak.
  replicas: 3
  selector:
    matchLabels:
      app: app-${i}
  template:
    metadata:
      labels:
        app: app-${i}
        tier: backend
    spec:
      serviceAccountName: default
      containers:
${indented(containers, 8)}`;

export const deployments = (lines, first = 0) => repeated(lines / 50, (i) => `---\n${deployment(first + i)}`);

export const list = (lines) =>
  `apiVersion: v1\nkind: List\nitems:\n${repeated(Math.ceil(lines / 49), (i) => `- ${indented(deployment(i), 2).trimStart()}`)}`;

export const wideDeployment = (lines) =>
  deployment(
    0,
    repeated(lines / 25, (i) => container(`part-${i}`, i)),
  );

export const configMap = (lines) =>
  `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: settings\ndata:\n${repeated(lines, (i) => `  setting-${i}: "${i}"\n`)}`;

/** 10 lines. */
const property = (i) => `field${i}:
  description: Says how the part number ${i} behaves when it is started.
  type: object
  properties:
    mode:
      type: string
      enum: [fast, safe]
    size:
      type: integer
      minimum: 1
`;

export const crd = (lines) => `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: widgets.example.com
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
${indented(repeated(lines / 10, property), 12)}`;

/** 10 lines. */
const component = (i) => `part${i}:
  # Whether it is deployed at all.
  enabled: true
  replicas: 2
  image:
    repository: shop/part-${i}
    tag: "1.${i}"
  resources:
    limits:
      memory: 128Mi
`;

/** A chart with a schema, and a layer that sets every value. */
export function chart(lines) {
  const values = repeated(lines / 10, component);
  const schema = { additionalProperties: { properties: { replicas: { type: "integer" } } } };
  return {
    "Chart.yaml": "apiVersion: v2\nname: shop\nversion: 1.0.0\n",
    "values.yaml": values,
    "values-prod.yaml": values,
    "values.schema.json": JSON.stringify(schema),
    "templates/parts.yaml":
      "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: parts\ndata:\n  all: {{ toJson .Values | quote }}\n",
  };
}

/** As `chart`, with a template for each of its first 200 parts, as a large public chart has. */
export function largeChart(lines) {
  const template = (i) =>
    deployment(i)
      .replace("replicas: 3", `replicas: {{ .Values.part${i}.replicas }}`)
      .replace(/image: .*/, `image: "{{ .Values.part${i}.image.repository }}:{{ .Values.part${i}.image.tag }}"`);
  const templates = Array.from({ length: 200 }, (_, i) => [`templates/part-${i}.yaml`, template(i)]);
  return { ...chart(lines), ...Object.fromEntries(templates) };
}

/** Files of two Deployments, twenty to a folder. */
export function repository(files) {
  const entry = (_, i) => [`apps/group-${Math.floor(i / 20)}/app-${i}.yaml`, deployments(100, 2 * i)];
  return { ".gitignore": "*.tmp\n/build/\n", ...Object.fromEntries(Array.from({ length: files }, entry)) };
}
