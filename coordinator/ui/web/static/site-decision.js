// A decision of another site, taken here because the passkey belongs to this origin.
import { wireActions } from "/shared/forms.js";
import { send } from "./passkey.js";

wireActions({ send, after: ({ ok }) => ok && location.replace(document.getElementById("back").href) });
