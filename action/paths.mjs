// Where things are.
import { dirname, resolve } from "node:path";

/** The Action's folder, by the runner's own path to it, links included. */
export const ROOT = resolve(dirname(process.argv[1] ?? ""), "..");

/** Root's copy of it. Not under /run, which is often mounted noexec. */
export const COPY = "/var/lib/picket-action";

/** Within the copy: the inputs' files, and the service's own messages. */
export const INPUTS = "inputs";
export const SERVICE_LOG = `${COPY}/service.log`;

export const PICKET = `bundle/${process.arch}/bin/picket`;
export const STATE_FOLDER = "/run/picket";
export const UNIT = "picket-action.service";
