// The first need of a new plan.
import { wireActions } from "/shared/forms.js";
import "./need-form.js";

wireActions({ after: ({ data }) => data.workspace_id && location.assign(`/w/${data.workspace_id}`) });
