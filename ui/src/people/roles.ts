import { label } from "../format";
import type { Role } from "../generated";

export const ROLE_WORDS: Record<Role, string> = {
  admin: "Decides requests, and manages people, agents and settings.",
  reviewer: "Reads and decides requests.",
  auditor: "Sees requests and the ledger, without arguments, and decides nothing.",
  builder: "Creates agents and edits their policies. Any loosening waits for approval.",
  end_user: "Can be named as the one who asked, and sees nothing.",
};

export const ROLES = (Object.keys(ROLE_WORDS) as Role[]).map((role) => [role, label(role)] as const);
