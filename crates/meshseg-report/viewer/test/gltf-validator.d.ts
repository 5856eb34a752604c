declare module "gltf-validator" {
  interface Message {
    code: string;
    /** 0 is an error, 1 a warning, and the rest are remarks. */
    severity: number;
  }
  export function validateBytes(data: Uint8Array): Promise<{ issues: { messages: Message[] } }>;
}
