// Version 7 of the Vercel AI SDK, with the player of version 6 copied beside its packages.
// requires: ai@7 zod
import { copyFileSync } from "node:fs";

copyFileSync(new URL("../../players/play_vercel.mjs", import.meta.url), new URL("shared.mjs", import.meta.url));
await import("./shared.mjs");
