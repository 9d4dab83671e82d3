import { setMaxListeners } from "node:events";
import http from "node:http";
import https from "node:https";
import { HttpsProxyAgent } from "https-proxy-agent";
import { SocksProxyAgent } from "socks-proxy-agent";

/** Connections that are kept alive for the next request, and closed together. */
export class Pool {
  readonly agent: http.Agent;
  /** An agent does not know of a socket until its proxy has answered, so only this closes one to a silent proxy. */
  private readonly closing = new AbortController();

  constructor(server: URL, proxy: URL | undefined) {
    const { signal } = this.closing;
    setMaxListeners(0, signal);
    if (!proxy) {
      this.agent = new (server.protocol === "https:" ? https : http).Agent({ keepAlive: true });
    } else if (proxy.protocol.startsWith("socks")) {
      // As in Go, the proxy resolves the server's name.
      const url = proxy.href.replace(/^socks5:/, "socks5h:");
      const socketOptions: object = { signal };
      this.agent = new SocksProxyAgent(url, { keepAlive: true, socketOptions });
    } else {
      this.agent = new HttpsProxyAgent(proxy, { keepAlive: true, signal });
    }
  }

  close(): void {
    this.agent.destroy();
    this.closing.abort();
  }
}
