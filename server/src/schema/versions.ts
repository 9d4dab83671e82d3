/** The newest Kubernetes, 1.x, whose server driftlens was held against. */
export const NEWEST_MINOR = 34;
