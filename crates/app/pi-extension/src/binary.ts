/** The program to run. `sayso init pi` writes its own absolute path here. */
export const BINARY: string = "sayso";
