import { isRecord, parseStrict } from "../../json/value.js";

/**
 * The arguments as the model wrote them. pi's provider library parses them leniently, which can finish a cut-off
 * call, turn `C:\new\dir` into two lines, or make `{}` of nothing at all. So the streamed text counts, unless it is
 * plainly not what `parsed` came from.
 */
export function sentArguments(streamed: string, parsed: string): string {
  if (streamed.trim() === "") return parsed === "{}" ? "" : parsed;
  const value = streamed === parsed ? undefined : parseStrict(streamed);
  return isRecord(value) && JSON.stringify(value) !== parsed ? parsed : streamed;
}
