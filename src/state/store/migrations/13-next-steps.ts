export const NEXT_STEPS = "ALTER TABLE goals ADD COLUMN next_steps TEXT;";
