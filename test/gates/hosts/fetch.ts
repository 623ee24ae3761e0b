import { createRepairFetch } from "../../../src/hosts/fetch/index.js";
import { BASE_URL, onEveryWire, post } from "./http.js";

export const fetchWrapper = onEveryWire({
  name: "the fetch wrapper",
  carry: ({ path, body }, options, fetch) => createRepairFetch({ ...options, fetch })(BASE_URL + path, post(body)),
});
