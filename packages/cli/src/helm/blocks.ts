import { diffLines } from 'diff';

// The control structures of a template. Each takes and gives whole lines.

export function block(opening: string, body: string): string {
  return body === '' ? '' : `{{- ${opening} }}\n${body}{{- end }}\n`;
}

export function ifElse(condition: string, ifTrue: string, ifFalse: string): string {
  if (ifTrue === '') return block(`if not (${condition})`, ifFalse);
  return block(`if ${condition}`, ifFalse === '' ? ifTrue : `${ifTrue}{{- else }}\n${ifFalse}`);
}

/** As `ifElse`, with the lines that both texts share written once. So neither text may hold a control structure. */
export function either(condition: string, ifTrue: string, ifFalse: string): string {
  let [text, onlyTrue, onlyFalse] = ['', '', ''];
  for (const { added, removed, value } of diffLines(ifFalse, ifTrue)) {
    if (added) onlyTrue += value;
    else if (removed) onlyFalse += value;
    else [text, onlyTrue, onlyFalse] = [text + ifElse(condition, onlyTrue, onlyFalse) + value, '', ''];
  }
  return text + ifElse(condition, onlyTrue, onlyFalse);
}
