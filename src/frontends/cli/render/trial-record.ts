import type { ExperimentRecord } from "../../../state/memory/experiments.ts";

/** Wins, losses and ties. */
export const formatScore = ({ wins, losses, ties, eValue }: ExperimentRecord) =>
  `${wins}–${losses}–${ties}, e ${eValue.toFixed(1)}`;

export const describeTrials = ({ wins, losses, ties, eValue, threshold }: ExperimentRecord) =>
  `${wins} won, ${losses} lost, ${ties} tied; e-value ${eValue.toFixed(1)}, of ${threshold} needed.`;
