const SCALER =
  "kind: HorizontalPodAutoscaler, metadata: {name: web}, spec: {maxReplicas: 3, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}";
const CPU = "metrics[0]={type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 50}}}";
const QUEUE = "metric: {name: queue}, target: {type: Value, value: 1}";
const OBJECT = `metrics[0]={type: Object, object: {describedObject: {kind: Service, name: a}, ${QUEUE}}}`;
const EXTERNAL = `metrics[0]={type: External, external: {${QUEUE}}}`;
const CONTAINER =
  "metrics[0]={type: ContainerResource, containerResource: {name: cpu, container: a, target: {type: AverageValue, averageValue: 1}}}";
const POLICY = "behavior.scaleUp.policies[0]";

export const SCALING = [
  {
    base: `{apiVersion: autoscaling/v2, ${SCALER}}`,
    under: "spec",
    cases: `
      no minReplicas=0
      no maxReplicas=0
      maxReplicas minReplicas=4
      no scaleTargetRef.name=a/b
      no scaleTargetRef.apiVersion=-
      no scaleTargetRef.apiVersion=v1
      ok scaleTargetRef.apiVersion=v1; scaleTargetRef.kind=ReplicationController
      no ${CPU}; metrics[0].type=resource
      metrics[0].pods ${CPU}; metrics[0].type=Pods
      no ${CPU}; metrics[0].external={${QUEUE}}
      no ${CPU}; metrics[0].resource.target.type=Percent
      no ${CPU}; metrics[0].resource.target.averageUtilization=0
      no ${CPU}; metrics[0].resource.target.averageValue=1
      no ${CPU}; metrics[0].resource.target={type: Value, value: 1}
      metrics[0].resource.target.averageUtilization ${CPU}; metrics[0].resource.target.type=AverageValue; metrics[0].resource.target.averageValue=1
      ok ${OBJECT}; metrics[0].object.target.averageValue=1
      no ${OBJECT}; metrics[0].object.target={type: Value}
      no ${OBJECT}; metrics[0].object.describedObject.apiVersion=a/b/c
      no ${EXTERNAL}; metrics[0].external.target.averageValue=1
      no ${EXTERNAL}; metrics[0].external.target.value=0
      no ${EXTERNAL}; metrics[0].external.metric.name=a/b
      metrics[0].pods.target.averageValue metrics[0]={type: Pods, pods: {${QUEUE}}}
      no ${CONTAINER}; metrics[0].containerResource.name=disk
      no ${CONTAINER}; metrics[0].containerResource.container=A
      no behavior.scaleDown.stabilizationWindowSeconds=3601
      no behavior.scaleUp.selectPolicy=max
      ok behavior.scaleUp.selectPolicy=Disabled
      no behavior.scaleUp.policies=[]
      no ${POLICY}={value: 1, periodSeconds: 1}; ${POLICY}.type=Count
      no ${POLICY}={type: Pods, periodSeconds: 1}; ${POLICY}.value=0
      no ${POLICY}={type: Pods, value: 1}; ${POLICY}.periodSeconds=1801`,
  },
  {
    base: `{apiVersion: autoscaling/v1, ${SCALER}}`,
    under: "spec",
    cases: `
      no minReplicas=0
      no targetCPUUtilizationPercentage=0
      ok targetCPUUtilizationPercentage=200`,
  },
  {
    base: "{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: Web}, spec: {minAvailable: 1}}",
    under: "spec",
    cases: `
      no minAvailable=-1
      no minAvailable="1"
      no minAvailable=101%
      no maxUnavailable=1
      no selector.matchLabels.a=b c
      no unhealthyPodEvictionPolicy=Always
      ok >> selector.matchLabels.a=b`,
  },
  {
    base: "{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: high}, value: 1000000000}",
    cases: `
      no value=1000000001
      no metadata.name=system-high
      no preemptionPolicy=Always
      no >> value=1
      no >> preemptionPolicy=Never
      ok >> description=a`,
  },
  {
    base: "{apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: sandbox}, handler: runsc}",
    cases: `
      no handler=a.b
      no overhead.podFixed.cpu=-1
      no overhead.podFixed.disk=1
      no scheduling.nodeSelector.a=b c
      no scheduling.tolerations[0].key=a; scheduling.tolerations[0].effect=Never
      scheduling.tolerations[1] scheduling.tolerations=[{key: a}]*2
      no >> handler=kata`,
  },
  {
    base: "{apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {name: leader, finalizers: [cleanup]}}",
    cases: `
      no spec.leaseDurationSeconds=0
      no spec.leaseTransitions=-1`,
  },
];
