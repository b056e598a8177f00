// `seqthink setup` writes the path here.
const INSTALLED_BINARY: string = "";

export const binary = INSTALLED_BINARY || "seqthink";
