import { type Question, validatorOf } from "../../calls/validator/question.js";
import { issuesIn, type ValidatorIssue } from "../../calls/validator/validator-issues.js";

type SdkValidation = { readonly success: boolean; readonly error?: unknown };

/** What the user's validator has against a value. Nothing comes back when there is none, or it threw. */
export async function askValidator({ schema, value }: Question): Promise<readonly ValidatorIssue[] | undefined> {
  try {
    const result = await validatorOf(schema)?.validate(value);
    if (!result) return undefined;
    return result.issues ? issuesIn(result) : [];
  } catch {
    return undefined;
  }
}

/** A JSON Schema that carries the SDK's `validate` function, as zod 4's own schemas carry theirs. */
export function withValidator(
  schema: unknown,
  check: (value: unknown) => SdkValidation | PromiseLike<SdkValidation>,
): object {
  const validate = async (value: unknown): Promise<{ issues?: unknown }> => {
    const { success, error } = await check(value);
    return success ? {} : { issues: error ?? [] };
  };
  return Object.defineProperty({ ...(schema as object) }, "~standard", { value: { validate } });
}
