// The paths and the unit name that the Action uses.
import { dirname, resolve } from "node:path";

/** The Action's folder, by the runner's path to it, with links unresolved. */
export const ROOT = resolve(dirname(process.argv[1] ?? ""), "..");

/** Root's copy of that folder. It is not under /run, which is often noexec. */
export const COPY = "/var/lib/picket-action";

/** Inside the copy: the folder of the inputs' files, and the service's log. */
export const INPUTS = "inputs";
export const SERVICE_LOG = `${COPY}/service.log`;

export const PICKET = `bundle/${process.arch}/bin/picket`;
export const STATE_FOLDER = "/run/picket";
export const UNIT = "picket-action.service";
