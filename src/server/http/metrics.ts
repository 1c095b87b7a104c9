import type { Request, Response } from 'express';
import { Refusal } from '../http-error.ts';
import type { Services } from './services.ts';

const METRICS_URI = 'sysgate://metrics';

export async function serveMetrics({ authentication, gateway }: Services, req: Request, res: Response): Promise<void> {
  const { caller } = await authentication.admit(req, res);
  if (!gateway.mayRead(caller, METRICS_URI)) {
    const reason = `Your roles do not allow /metrics. Add "${METRICS_URI}" to the resources of one.`;
    gateway.audit.record({ caller, kind: 'auth', outcome: 'refused', reason });
    throw new Refusal(403, reason);
  }
  const { contentType, body } = await gateway.audit.metrics();
  res.writeHead(200, { 'Content-Type': contentType, 'Cache-Control': 'no-store' }).end(body);
}
