//! Finds the error in the result of a tool that reported success, as many MCP tools do.

use serde_json::Value;

/// A longer result is data, whatever it holds.
const LONGEST_ERROR_BYTES: usize = 4000;

/// The part of `output` that says what went wrong. Only the top level of a JSON object counts.
pub(super) fn reported_error(output: &str) -> Option<&str> {
    let output = output.trim();
    if output.len() > LONGEST_ERROR_BYTES {
        return None;
    }
    let first_line = output.lines().next()?;
    if ["Error: ", "ERROR: ", "error: ", "MCP error "].iter().any(|start| output.starts_with(start))
    {
        let is_alone = output.lines().skip(1).filter(|line| !line.starts_with(' ')).count() < 3;
        return is_alone.then_some(first_line);
    }
    if !output.starts_with('{') {
        return None;
    }
    let result: Value = serde_json::from_str(output).ok()?;
    let error = if result["error"].is_null() { &result["errors"][0] } else { &result["error"] };
    let has_error =
        error.is_object() || error.as_str().is_some_and(|text| !text.is_empty()) || *error == true;
    let says_failed =
        result["success"] == false || result["ok"] == false || result["isError"] == true;
    let says_worked = result["success"] == true || result["ok"] == true;
    if says_worked || !(has_error || says_failed) {
        return None;
    }
    let message =
        [error, &error["message"], &result["message"]].into_iter().find_map(Value::as_str);
    let verbatim =
        message.and_then(|message| Some(&output[output.find(message)?..][..message.len()]));
    verbatim.filter(|message| !message.is_empty()).or(Some(output))
}
