const TEXT = { type: "string" };
const object = (properties: object, required: string[] = []) => ({ type: "object", properties, required });

/** Every scene offers these. `Read` and `Write` are as in Claude Code, whose hook knows only its own tools. */
export const TOOLS = Object.entries({
  Read: object({ file_path: TEXT, limit: { type: "integer" } }, ["file_path"]),
  Write: object({ file_path: TEXT, content: TEXT }, ["file_path", "content"]),
  // It has no required field, so it runs on a host that reads bad JSON as `{}`.
  list_files: object({ globs: { type: "array", items: TEXT } }),
  delete_rows: object({ table: TEXT, where: object({ id: { type: "integer" } }), dryRun: { type: "boolean" } }, [
    "table",
  ]),
  update_ticket: object({ id: TEXT, title: TEXT, owner: TEXT }, ["id"]),
  github__create_issue: object({ title: TEXT }, ["title"]),
  send_mail: object({ to: TEXT, body: TEXT, bcc: TEXT }, ["to", "body"]),
}).map(([name, parameters]) => ({ name, parameters }));
