import { execFileSync } from 'node:child_process';

/** The running processes whose command lines contain `text`, such as a temporary folder of the test's own. */
export function processesMentioning(text: string): { pid: number; command: string }[] {
  const lines = execFileSync('ps', ['-A', '-ww', '-o', 'pid=,args='], { encoding: 'utf8' }).split('\n');
  return lines.filter((line) => line.includes(text)).map((line) => ({ pid: parseInt(line), command: line }));
}
