#pragma once

namespace flitwise {

/// The head and style sheet of a report. The Content Security Policy blocks all network requests,
/// regardless of the report's content.
inline constexpr const char* html_page_head = R"html(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,">
<style>
body { margin: 0 auto; padding: 32px 20px; max-width: 962px; background: #f4f6f8; color: #1f2933;
  font: 14px/1.5 system-ui, Helvetica, Arial, sans-serif; }
h1 { margin: 0 0 4px; font-size: 26px; line-height: 1.25; overflow-wrap: anywhere; }
h2 { margin: 32px 0 8px; font-size: 19px; }
h3 { margin: 0 0 8px; font-size: 15px; }
header p, dt, th small, .footnote { color: #5f6b7a; }
header p { margin: 0; overflow-wrap: anywhere; }
dl { display: flex; flex-wrap: wrap; gap: 10px; margin: 20px 0 12px; }
dl div, figure, section, details, aside, pre { background: #fff; border: 1px solid #dde2e8;
  border-radius: 8px; }
dl div { flex: 1 1 auto; padding: 10px 14px; }
dt { font-size: 12px; }
dd { margin: 0; font-size: 19px; font-weight: 600; overflow-wrap: anywhere; }
dl .long { flex-basis: 100%; order: 1; }
.long dd { font-size: 15px; }
figure, section, details, aside, pre { margin: 12px 0; }
section, details, aside, pre { padding: 12px 20px; overflow-x: auto; }
aside { border-left: 4px solid #e69f00; white-space: pre-line; }
aside.failure { border-left-color: #b3261e; background: #fdf1f0; }
figure { position: relative; overflow: hidden; break-inside: avoid; }
figure svg { display: block; width: 100%; height: auto; }
button { position: absolute; top: 12px; right: 12px; padding: 3px 10px; border: 1px solid #c5ccd6;
  border-radius: 5px; background: #fff; color: #5f6b7a; font: inherit; font-size: 12px; }
button:hover, tbody tr:hover { background: #eef3f8; }
button, summary { cursor: pointer; }
summary { font-weight: 600; }
summary .footnote { margin-left: 8px; font-weight: 400; }
table { width: 100%; border-collapse: collapse; font-size: 13px; font-variant-numeric: tabular-nums; }
th, td { padding: 3px 12px 3px 0; text-align: left; vertical-align: top; }
th { border-bottom: 1px solid #5f6b7a; font-weight: 600; }
th small { display: block; font-weight: 400; }
td { border-bottom: 1px solid #eef1f4; }
.number + :not(.number) { padding-left: 12px; }
.number { text-align: right; white-space: nowrap; }
.footnote { margin: 8px 0 0; font-size: 13px; }
@media print { body { background: none; } button { display: none; } }
</style>
)html";

/// The end of a report, with the script that implements the "Save SVG" buttons.
inline constexpr const char* html_page_script = R"html(<script>
for (const figure of document.querySelectorAll("figure")) {
  figure.querySelector("button").onclick = () => {
    const svg = new XMLSerializer().serializeToString(figure.querySelector("svg"));
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob([svg], {type: "image/svg+xml"}));
    link.download = figure.id + ".svg";
    link.click();
  };
}
</script>
</html>
)html";

}  // namespace flitwise
